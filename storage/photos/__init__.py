"""Original photo files, read-only to us, and the records that point at them."""
