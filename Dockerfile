FROM node:22.22.0-bookworm-slim AS build
WORKDIR /opt/dibs
COPY package.json package-lock.json ./
# The sources are not here yet, so the package must not build itself.
RUN npm pkg delete scripts.prepare && npm ci
COPY tsconfig.json ./
COPY scripts/mark-executable.js scripts/
COPY apps apps
COPY libs libs
RUN npm run build && npm prune --omit=dev

FROM node:22.22.0-bookworm-slim
COPY --from=build /opt/dibs/package.json /opt/dibs/
COPY --from=build /opt/dibs/node_modules /opt/dibs/node_modules
COPY --from=build /opt/dibs/dist /opt/dibs/dist
RUN ln -s /opt/dibs/dist/apps/cli/src/main.js /usr/local/bin/dibs \
  && install -d -o node -g node -m 700 /data
USER node
ENV DIBS_HOME=/data NODE_ENV=production
WORKDIR /data
VOLUME /data
EXPOSE 7437
# A start without a snapshot replays the log.
HEALTHCHECK --interval=10s --timeout=8s --start-period=5m \
  CMD ["node", "-e", "fetch('http://127.0.0.1:7437/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["dibs"]
CMD ["serve", "--host", "0.0.0.0"]
