#!/bin/sh
# Stops a commit that makes the agent configuration unsafe.
tackcheck scan --staged || exit
