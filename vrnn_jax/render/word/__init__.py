"""The Word redline: both versions become Word files, and the new one gets tracked changes."""
