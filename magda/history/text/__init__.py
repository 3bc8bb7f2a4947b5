"""The reader of reports and notes. `reading` is its way in; docs/reading-reports.md gives the steps."""
