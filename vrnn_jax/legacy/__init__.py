"""How a model without a trained judge checks and marks: `fast`, and models that were saved by release 2.

Their stored weights fit these features exactly, so this package is frozen.
"""
