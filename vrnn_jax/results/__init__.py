"""The immutable results of the jobs on documents. Users' pickles name these modules."""
