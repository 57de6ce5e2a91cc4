"""The learners: networks, linear models and trees."""
