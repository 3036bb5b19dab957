#!/usr/bin/env bash
# Sourced by ./dev: makes the source tarball and the Debian package.

package >/dev/null
