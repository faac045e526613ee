"""The task's measures, correlation, calibration and significance."""
