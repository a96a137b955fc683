"""The reconcile that fills the index: look, judge, record."""
