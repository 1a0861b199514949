"""From a sheet to a report. The library never imports this wing."""
