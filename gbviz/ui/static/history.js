/* Streamlit adds a step to the browser's history for each change of the link, and has no setting
 * against it. Only a change of page deserves one, or Back would crawl through every round. */

const pushState = history.pushState.bind(history);
history.pushState = (data, unused, url) => {
  const isSamePage = new URL(url ?? "", location.href).pathname === location.pathname;
  if (isSamePage) history.replaceState(data, unused, url);
  else pushState(data, unused, url);
};
