//! Inputs on which a target once failed, minimised.
