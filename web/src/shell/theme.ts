import { createTheme, type CSSVariablesResolver } from "@mantine/core";

// prettier-ignore
const colors = {
  brand: ["#ecf7f7", "#d6eeee", "#aedddd", "#80cacb", "#55b5b8", "#2e9b9f", "#187f84", "#0f6b70", "#0c575c", "#0a464a"],
  gray: ["#f8f9f9", "#f1f3f3", "#e7eaeb", "#dde1e2", "#c9cfd1", "#a4adb0", "#5f6a6e", "#475155", "#30383b", "#1d2426"],
  dark: ["#e3e7e8", "#c2c9cb", "#9da7aa", "#7d878b", "#363e41", "#2b3235", "#22282b", "#191e20", "#141819", "#0f1213"],
  red: ["#fef2f1", "#fde3e1", "#fac5c1", "#f6a19b", "#f08078", "#e35d54", "#d1423a", "#bb3029", "#a3261f", "#841e19"],
  green: ["#eef8f0", "#dbf0e0", "#b7e2c2", "#8dd09f", "#62bb7b", "#3ea35c", "#2a8847", "#20733a", "#1a6031", "#154e28"],
  yellow: ["#fff9e8", "#fff0c7", "#ffe394", "#ffd25e", "#f7bd2f", "#dda012", "#b57e08", "#8f6206", "#785107", "#614108"],
} as const;

export const theme = createTheme({
  colors,
  primaryColor: "brand",
  primaryShade: 7,
  black: colors.gray[9],
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  headings: {
    fontWeight: "620",
    sizes: {
      h1: { fontSize: "1.5rem", lineHeight: "1.3" },
      h2: { fontSize: "1.125rem", lineHeight: "1.4" },
      h3: { fontSize: "1rem", lineHeight: "1.4" },
    },
  },
  components: {
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray", size: "lg" } },
    Badge: { defaultProps: { variant: "light", tt: "none", fw: 550, radius: "sm" } },
    Menu: { defaultProps: { shadow: "md", position: "bottom-end" } },
    Modal: { defaultProps: { closeButtonProps: { "aria-label": "Close" } } },
    Notification: { defaultProps: { closeButtonProps: { "aria-label": "Dismiss" } } },
    Paper: { defaultProps: { radius: "md" } },
    Tooltip: { defaultProps: { openDelay: 400, events: { hover: true, focus: true } } },
  },
});

/** Colours of our own, and Mantine's where they lack contrast. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--surface": colors.gray[0],
    "--line": colors.gray[2],
    "--mark": colors.yellow[1],
    "--mantine-color-error": colors.red[7],
  },
  dark: {
    "--surface": colors.dark[8],
    "--line": colors.dark[5],
    "--mark": "#3a3214",
    "--mantine-color-brand-light": "#173f42",
    "--mantine-color-brand-light-hover": "#1b4b4f",
    "--mantine-color-green-light": "#1c3f29",
    "--mantine-color-red-light": "#47221f",
    "--mantine-color-yellow-light": "#3f3315",
    "--mantine-color-gray-light": colors.dark[5],
    "--mantine-color-error": colors.red[3],
  },
});
