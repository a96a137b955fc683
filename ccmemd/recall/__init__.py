"""The passages of notes and conversations that best answer a question."""
