"""Labelled pictures: from folders and archives, downloaded, or drawn here."""
