"""One folder for each command. `use_case` holds its rules; `job` and `cli` gather its inputs and show its result."""
