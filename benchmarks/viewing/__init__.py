"""What `benchmarks.editor` measures with: a survey, probes in the page, and the peer."""
