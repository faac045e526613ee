"""Results and explanations as text, tables, JSON, HTML and figures."""
