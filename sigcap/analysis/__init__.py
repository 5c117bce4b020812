"""Work on a whole corpus. Start at `survey`, which measures and labels every writer.

- `survey` uses `population` to make norms, and `forgers` to rank forgers and find Wolves.
- `evaluation` tests verifiers, by way of `scores`, `error_rates` and `score_menagerie`.
- `comparison` sets two corpora or sessions side by side.
- `result_tables` puts those results into the model in `tables`, for the commands and the report.
- `report` writes all of it into one HTML file.
- `tuning` measures the quality checks and the enrolment verdict.
"""
