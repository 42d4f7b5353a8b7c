"""Ordering insulator crops so that the few defective ones come early."""
