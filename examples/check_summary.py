"""Checks a summary against its source, and shows both phrases of each fault."""

import vrnn_jax

SOURCE = (
    "The council approved the new bridge on Tuesday. Work will start in March. "
    "The project will cost 12 million euros. Local shops welcomed the decision."
)
SUMMARY = (
    "The council rejected the new bridge. Work starts in March. It will cost 20 million euros."
)

result = vrnn_jax.check(SOURCE, SUMMARY)  # A pathlib.Path in place of either reads a file.
print(f"The summary is {result.verdict}.")
for claim in result.claims:
    print(f"{claim.verdict}: {claim.text}")
    for problem in claim.problems:
        there = repr(problem.a.text) if problem.a else "nothing"
        print(f"    {problem.kind}: {problem.b.text!r}, where the source has {there}")
