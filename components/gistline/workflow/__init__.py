"""Whole jobs, from texts or files to pipelines and results. Each is one call for its users."""
