"""Work on a whole corpus. Start at `survey`, which measures and labels every writer.

- `survey` uses `population` to make norms, and `forgers` to rank forgers and find Wolves.
- `evaluation` tests verifiers, by way of `scores`, `error_rates` and `score_menagerie`.
  `score_files` writes and reads its scores as CSV.
- `comparison` sets two corpora or sessions side by side.
- `result_tables` puts those results into the model in `tables`, for the commands and the report.
  `text_grid` fits them to a terminal.
- `report` writes all of it into one HTML file.
- `sources` takes a study or a corpus alike, with or without those who refused publication.
- `tuning` measures the quality checks and the enrolment verdict.
"""
