"""Checks a summary against its source: what does it get wrong, or add?"""

import vrnn_jax

SOURCE = (
    "The council approved the new bridge on Tuesday. Work will start in March. "
    "The project will cost 12 million euros. Local shops welcomed the decision."
)
SUMMARY = "The council rejected the new bridge. The project will cost 20 million euros."

result = vrnn_jax.explain(SOURCE, SUMMARY)
print(f"The source supports {result.coverage.b:.0%} of the summary.")
for difference in result.differences:
    # A summary may leave things out, or say them more generally.
    if difference.kind not in ("omitted", "more_general"):
        print(f"{difference.kind}: {difference.b!r}, where the source has {difference.a!r}")
