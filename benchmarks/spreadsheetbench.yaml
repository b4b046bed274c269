about: SpreadsheetBench Verified (Ma et al. 2024, CC BY-SA 4.0). Needs bubblewrap and LibreOffice.
loader: wikiskill.suites.spreadsheetbench.loader:spreadsheetbench
download:
  verified_400.tar.gz: https://raw.githubusercontent.com/RUCKBReasoning/SpreadsheetBench/main/data/spreadsheetbench_verified_400.tar.gz
get: Unpack data/spreadsheetbench_verified_400.tar.gz from github.com/RUCKBReasoning/SpreadsheetBench.
settings:
  instruction: Carry out the request on the workbook.
  environment: spreadsheet
  max_steps: 30
