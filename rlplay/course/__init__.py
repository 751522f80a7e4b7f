"""The course: lessons, quiz questions and challenges, with no screen."""
