//! Users' SQL as text: where statements end, and where their placeholders are.
