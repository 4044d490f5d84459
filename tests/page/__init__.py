"""The admin page and the HTML report, in Chromium."""
