"""The measures, verifiers and checks: pure functions that know no files, studies or Qt."""
