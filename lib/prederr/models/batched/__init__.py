"""Code that adds speed and no statistics, so a reader may skip it.

Where one of these would lose accuracy it gives NaN or None, and the model's own code takes over.
"""
