"""What people are shown in place of the task's codes."""

TYPE_NAMES = {
    "EQUI": "same meaning", "OPPO": "opposite", "SPE1": "A more specific",
    "SPE2": "B more specific", "SIMI": "similar", "REL": "related",
}  # fmt: skip
