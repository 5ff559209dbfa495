// What the browser keeps across a reload: drafts, and messages that the daemon does not have yet.
// It is IndexedDB because they hold files.

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function table() {
  if (!database) {
    const opening = indexedDB.open("kernova");
    opening.onupgradeneeded = () => opening.result.createObjectStore("unsent");
    database = resultOf(opening);
  }
  return (await database).transaction("unsent", "readwrite").objectStore("unsent");
}

/** @param {string[]} key */
export async function load(key) {
  return resultOf((await table()).get(key));
}

/** The values whose keys start with a prefix, in the order of their keys. @param {string[]} prefix */
export async function loadAll(prefix) {
  return resultOf((await table()).getAll(IDBKeyRange.bound(prefix, [...prefix, []])));
}

/** @param {string[]} key @param {unknown} value */
export async function save(key, value) {
  await resultOf((await table()).put(value, key));
}

/** @param {string[]} key */
export async function remove(key) {
  await resultOf((await table()).delete(key));
}

export async function clear() {
  await resultOf((await table()).clear());
}
