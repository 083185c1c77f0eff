"""Grades in the forms that Canvas and Moodle import."""
