//! What the end-to-end tests and the fuzz targets share.
