// SPDX-License-Identifier: BSD-2-Clause
// Paths are from the top of the tree, where `make lint-web` runs.
import js from '@eslint/js';
import globals from 'globals';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
  property,
  message: 'Users choose the names on this page, so they must stay text: use h().',
}));

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-shadow': 'error' } },
  {
    files: ['web/*.js'],
    languageOptions: { globals: { ...globals.browser, d3: 'readonly' } },
    rules: { 'no-restricted-properties': ['error', ...markup] },
  },
  { files: ['tests/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
