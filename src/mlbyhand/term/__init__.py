"""A term's gradebook, and the reports and exports that are views of it."""
