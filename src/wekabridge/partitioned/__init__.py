"""Mining and counting on Dask."""
