"""Erasing one student from a course."""
