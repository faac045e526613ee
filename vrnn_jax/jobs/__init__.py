"""What users ask of a model, and the conclusions that are drawn from its output."""
