//! Parts in, plain files out.

mod bzip2;
mod gzip;
mod served;
mod sniffing;
mod zip;
