// gate.py puts this into every page, where it runs before Streamlit's own script.

(() => {
  const { proof, alias, onward } = document.currentScript?.dataset ?? {};

  // A browser keeps the cookies of localhost and 127.0.0.1 apart, so all work is done under one of them.
  // Only the browser knows which address it is at: a proxy may have written the Host header.
  if (window.location.host === alias && window.top === window) {
    const address = new URL(window.location.href);
    address.hostname = "127.0.0.1";
    for (const [name, value] of new URLSearchParams(onward)) address.searchParams.set(name, value);
    window.location.replace(address);
    return;
  }

  // Where a proxy hides the page's address from the server, this shows that the socket is our own page's.
  window.WebSocket = class extends WebSocket {
    /**
     * @param {string | URL} url
     * @param {string | string[]} [protocols]
     */
    constructor(url, protocols) {
      const address = new URL(url, window.location.href);
      address.searchParams.set("proof", proof ?? "");
      super(address, protocols);
    }
  };
})();
