"""Moving what lasts into Titan.

`run` takes the steps in order: `triage` chooses and distils, `packets` groups and writes the
text, and `delivery` stores it through `titan` and checks that it arrived.
"""
