generate=None
