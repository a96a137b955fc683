"""Looking at paths without trusting every mount to answer."""
