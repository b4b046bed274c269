"""SpreadsheetBench: requests to edit a workbook."""
