import js from "@eslint/js";

export default [
  js.configs.recommended,
  // The scripts share one scope, so it is tsc that finds undefined names.
  { rules: { "no-undef": "off", "no-eval": "error", "no-new-func": "error", eqeqeq: "error" } },
  {
    files: [
      "gbviz/figures/player/*.js",
      "gbviz/story/static/*.js",
      "gbviz/ui/static/{gif,presenting}.js",
    ],
    languageOptions: { sourceType: "script" },
  },
];
