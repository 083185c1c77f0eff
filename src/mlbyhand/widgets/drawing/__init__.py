"""Pictures that the widgets of several lessons share."""
