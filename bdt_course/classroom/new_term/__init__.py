"""Next term's course: the instructor's own work on today's chapters, and nothing of any student."""
