//! The mirscope command line, web service and store.
