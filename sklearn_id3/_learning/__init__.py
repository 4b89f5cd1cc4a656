"""The learner, in stages: presort, splitting, growing and sizing."""
