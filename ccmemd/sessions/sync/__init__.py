"""Moving what lasts into Titan.

`triage` drops and distils, `clusters` groups, `packets` words, `titan` talks, `delivery` stores and
verifies, and `run` takes them in that order.
"""
