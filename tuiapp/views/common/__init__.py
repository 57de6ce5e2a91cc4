"""What the views share: their form, and panes that several labs show."""
