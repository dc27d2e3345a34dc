mod browser;
mod formats;
mod pages;
mod samples;
