"""Does a premise support a statement, and which words does it not support?"""
