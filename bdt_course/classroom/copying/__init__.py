"""Which pieces of work resemble each other, or a published answer, by more than chance. It changes no mark."""
