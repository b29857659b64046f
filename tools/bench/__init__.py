"""Benchmarks: sceneprior beside its peers, timed in the same run."""
